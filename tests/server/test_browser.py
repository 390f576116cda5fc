"""The pages, in Chromium."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support.exports import SHOPIFY, as_csv
from support.service import PASSWORD, Chat, command, token_for
from support.shop import HOME, ORDERS, item, order, parcel, refunds

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the path")
expect.set_options(timeout=20_000)

PHONE = {"width": 360, "height": 700}
MARKUP = """<img src=x onerror="alert(1)"></textarea></script><b id=x>{{7*7}}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens an address afresh. Any script error, blocked resource or outside request fails the test."""
    contexts, faults = [], []

    def open_(url, cookie=None, **options):
        contexts.append(context := browser.new_context(**options))
        if cookie:
            name, _, value = cookie["Cookie"].partition("=")
            context.add_cookies([{"name": name, "value": value, "url": re.match("http://[^/]+", url)[0]}])
        page = context.new_page()
        page.asked = []
        page.on("dialog", lambda dialog: page.asked.append(dialog.message) or dialog.accept())
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda sent: re.match(r"data:|http://(127\.0\.0\.1|localhost):", sent.url) or faults.append(sent.url),
        )
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []


def say(page, text):
    before = page.locator("#log .customer").count()
    page.locator("#text").fill(text)
    page.locator("#text").press("Enter")
    expect(page.locator("#log .customer")).to_have_count(before + 1)
    expect(page.locator("#pending")).to_be_empty()
    expect(page.locator("#progress")).to_be_empty()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def last(page):
    return page.locator("#log .message").last


def test_from_a_cancellation_through_the_console_to_the_chat(visit, home, tmp_path):
    with command(home, tmp_path) as site:
        chat = visit(f"{site.url}/chat", viewport=PHONE)
        say(chat, "I need to cancel an order")
        chat.locator(".card", has_text="Turntable").get_by_role("button").dblclick()
        expect(last(chat)).to_contain_text("refund $329.00")
        click(chat, "Yes, go ahead")
        expect(last(chat)).to_contain_text("for approval")

        console = visit(re.search(r"http\S+join\S+", site.out)[0])
        console.get_by_label("Name").fill("kim")
        console.get_by_label("Password").fill(PASSWORD)
        click(console, "Save and sign in")
        console.get_by_role("link", name="Approvals").click()
        console.get_by_role("link", name="Cancel order 5107").click()
        for shown in (
            "Belt Drive Turntable",
            "$329.00 to Mastercard 5100",
            "over the refund limit",
            "I need to cancel",
        ):
            expect(console.locator("main")).to_contain_text(shown)
        console.get_by_label("Lower the amount").fill("3,00")
        click(console, "Approve")
        expect(console.locator("#toast")).to_contain_text("Write the amount as 12.50")
        console.get_by_label("Lower the amount").fill("309.9")
        console.get_by_label("Lower the amount").press("Enter")
        console.get_by_label("Note").fill("Less the engraving.")
        click(console, "Approve")

        expect(last(chat)).to_contain_text(re.compile(r"5107 is cancelled.*\$309\.90.*Less the engraving"))
        expect(console.locator("#decision")).to_contain_text("by kim")
        assert console.asked == ["Refund only 309.9 of $329.00? This cannot be undone."]
        expect(chat.locator(".offer:enabled")).to_have_count(0)
        console.get_by_role("link", name="trace").last.click()
        expect(console.locator(".ran", has_text="execute")).to_be_visible()
        chat.reload()
        expect(chat.locator("#log .message")).to_have_count(7)


def test_the_second_to_click_sees_who_won(site, visit):
    site.chat().say("cancel 7302", "yes")
    url = f"{site.url}/console/approvals/{site.agent.approvals()[0].id}"
    kim, lee = (visit(url, site.session(name)) for name in ("kim", "lee"))
    lee.route(url, lambda route: route.abort())  # so that its page does not catch up first
    click(kim, "Reject")
    expect(kim.locator("#decision")).to_contain_text("Rejected by kim")
    click(lee, "Approve")
    expect(lee.locator("#toast")).to_contain_text("already decided by kim")
    lee.unroute(url)
    expect(lee.locator("#decision")).to_contain_text("Rejected by kim")
    assert refunds(site.agent, "7302") == []


def test_a_hand_off_in_chinese_by_its_link(site, visit):
    site.session("kim")
    chat = visit(f"{site.url}/chat#token={token_for('ning')}", locale="zh-CN", viewport=PHONE)
    say(chat, "机械键盘到哪了")
    expect(last(chat).locator(".timeline")).to_contain_text("Ogden")
    click(chat, "转人工")
    click(chat, "链接和二维码")
    expect(chat.locator("#qr")).not_to_have_js_property("naturalWidth", 0)
    console = visit(chat.locator("#link").inner_text())
    chat.keyboard.press("Escape")
    assert "#" not in chat.url and "机械键盘" not in console.content()

    console.get_by_label("Name").fill("kim")
    console.get_by_label("Password").fill(PASSWORD)
    click(console, "Sign in")
    expect(chat.locator("#new")).to_be_hidden()
    click(console, "Take over")
    console.get_by_label("Reply").fill("您好，我来看看")
    say(chat, "在吗")
    expect(console.locator("#transcript")).to_contain_text("在吗")
    console.reload()
    console.get_by_label("Reply").press("Control+Enter")
    expect(last(chat)).to_contain_text("人工客服您好，我来看看")
    click(console, "Hand back to the agent")
    expect(chat.locator("#held")).to_be_hidden()


def test_the_chat_works_by_keyboard_and_enter_may_pick_a_chinese_word(site, visit):
    chat = visit(f"{site.url}/chat#token={token_for('ines')}")
    expect(chat.locator("#text")).to_be_focused()
    chat.keyboard.type("cancel 7301")
    chat.locator("#text").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(chat.locator("#text")).to_have_value("cancel 7301")
    chat.keyboard.press("Enter")
    expect(chat.locator(".offer:enabled")).to_have_count(2)
    for _ in range(4):
        chat.keyboard.press("Shift+Tab")
    chat.keyboard.press("Enter")
    expect(last(chat)).to_contain_text("7301 is cancelled")
    expect(chat.locator("#text")).to_be_focused()


def test_a_lost_answer_is_retried_without_acting_twice(site, visit):
    chat = visit(f"{site.url}/chat#token={token_for('ines')}")
    chat.route("**/events*", lambda route: route.abort())
    say(chat, "cancel 7301")
    chat.route("**/messages", lambda route: route.fetch() and route.abort(), times=1)
    click(chat, "Yes, go ahead")
    click(chat, "Try again")
    expect(last(chat)).to_contain_text("7301 is cancelled")
    expect(chat.locator("#log .message")).to_have_count(4)
    assert refunds(site.agent, "7301") == [5800]


def test_messages_written_offline_arrive_in_order_and_an_old_yes_confirms_nothing_new(site, visit):
    chat = visit(f"{site.url}/chat#token={token_for('ines')}")
    say(chat, "cancel one plant pot")
    expect(last(chat)).to_contain_text("Shall I go ahead")
    chat.route("**/messages", lambda route: route.abort())
    for text in ("yes", "track 7304"):
        chat.locator("#text").fill(text)
        chat.keyboard.press("Enter")
    expect(chat.locator("#pending .bubble")).to_have_count(2)
    elsewhere = Chat(site, token := token_for("ines"), site.request("GET", "/v1/conversations", token).json()[0]["id"])
    elsewhere.say("no", "cancel order 7301")
    chat.unroute("**/messages")
    chat.reload()
    expect(last(chat)).to_contain_text("Wall Clock")
    assert [message["text"] for message in elsewhere.get("/messages")][-4::2] == ["yes", "track 7304"]
    assert refunds(site.agent, "7301") == [] and last(chat).locator(".card").count() == 0


def test_a_drafted_yes_stays_with_its_reply_and_its_customer(site, visit):
    mine = site.chat()
    mine.say("cancel one plant pot")
    chat = visit(f"{site.url}/chat#token={mine.token}")
    expect(last(chat)).to_contain_text("Shall I go ahead")
    chat.locator("#text").fill("yes")
    mine.say("no", "cancel order 7301")
    for token, draft in ((token_for("omar"), ""), (mine.token, "yes")):
        chat.goto(f"{site.url}/chat#token={token}")
        expect(chat.locator("#log .message")).to_have_count(6 * bool(draft))
        chat.reload()
        expect(chat.locator("#text")).to_have_value(draft)
    chat.locator("#text").press("Enter")
    expect(last(chat)).to_contain_text("crossed with my last reply")
    assert refunds(site.agent, "7301") == []


def test_a_task_is_taken_and_marked_done(site, visit, tmp_path):
    (tmp_path / "orders.csv").write_text(as_csv(SHOPIFY), encoding="utf-8")
    site.agent.import_orders(tmp_path / "orders.csv")
    site.chat("ines@example.com").say("cancel 1101", "yes")
    console = visit(f"{site.url}/console/approvals", site.session())
    console.get_by_role("link", name="Cancel order 1101").click()
    click(console, "Take it")
    expect(console.locator("#decision")).to_contain_text("Taken by kim")
    console.get_by_label("If you refunded less").fill("54")
    console.reload()
    assert refunds(site.agent, "1101") == []
    click(console, "I have made this change")
    expect(console.locator("#toast")).to_contain_text("refunded $54.00")


def test_a_colleagues_task_can_only_be_taken_over(site, visit, tmp_path):
    (tmp_path / "orders.csv").write_text(as_csv(SHOPIFY), encoding="utf-8")
    site.agent.import_orders(tmp_path / "orders.csv")
    site.chat("ines@example.com").say("cancel 1101", "yes")
    site.agent.take_task(site.agent.approvals()[0].id, by='Lee "<b>"')
    console = visit(f"{site.url}/console/approvals", site.session())
    console.get_by_role("link", name="Cancel order 1101").click()
    expect(console.locator("#decision")).to_contain_text('Taken by Lee "<b>"')
    expect(console.locator("#decision").get_by_role("button")).to_have_text(["Take it over"])
    click(console, "Take it over")
    click(console, "I have made this change")
    expect(console.locator("#toast")).to_contain_text("refunded $58.00")


def test_the_embed_follows_the_shops_sign_in(serve, visit, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as shop:
        threading.Thread(target=shop.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        site = serve(allowed_origins=[origin := f"http://localhost:{shop.server_port}"])
        for name, token in (("in", token_for("ines")), ("out", "")):
            line = f'<script src="{site.url}/static/embed.js" data-token="{token}" async></script>'
            (tmp_path / f"{name}.html").write_text(f"<!doctype html><h1>Shop</h1>{line}")
        page = visit(f"{origin}/in.html")
        click(page, "Support")
        say(chat := page.frame_locator("iframe"), "track 7304")
        expect(last(chat)).to_contain_text("Wall Clock")
        page.goto(f"{origin}/out.html")
        click(page, "Support")
        say(chat, "track 7304")
        expect(chat.locator("#log")).not_to_contain_text("Wall Clock")
        shop.shutdown()


def test_markup_stays_text_on_every_page_and_each_fits_a_phone(serve, visit):
    goods, place = item(f"Lamp {MARKUP}", 90000, options={"color": MARKUP}), HOME | {"line1": MARKUP}
    shipment = parcel(MARKUP, carrier=MARKUP, events=[{"at": ORDERS[0]["placed_at"], "place": MARKUP, "text": MARKUP}])
    site = serve(
        order("8001", "pending", goods, address=place, customer=MARKUP),
        order("8002", "shipped", goods, shipments=[shipment], customer=MARKUP),
        order("8003", "delivered", goods | {"price": 900}, days=5, customer=MARKUP),
        order("8004", "pending", goods, customer=MARKUP),
    )
    agent, chat = site.agent, visit(f"{site.url}/chat#token={token_for(MARKUP)}", viewport=PHONE)
    for text in (
        "show my orders",
        "track 8002",
        "return 8003",
        "yes",
        "cancel 8001",
        "yes",
        "cancel 8004",
        "yes",
        MARKUP,
    ):
        say(chat, text)
    click(chat, "Not helpful")
    expect(chat.locator("[aria-pressed=true]")).to_have_count(1)
    decided, waiting = agent.approvals()
    trace = agent.decide(decided.id, "reject", by=MARKUP, note=MARKUP).trace_id
    agent.reply(agent.take_over(waiting.conversation, by=MARKUP).id, MARKUP, by=MARKUP)
    agent.reviews.label(trace, "unclear", "wording", by=MARKUP, example=MARKUP)
    expect(last(chat)).to_contain_text(f"Our team{MARKUP}")

    def check(page):
        assert page.locator("#x, img[src=x]").count() == 0, page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page.url
        return page.locator("body").inner_text().count(MARKUP)

    assert check(chat) > 10
    console = visit(f"{site.url}/console", site.session(admin=True), viewport=PHONE)
    with_markup = [
        *("approvals", "tickets", "returns", "conversations", "reviews", "reviews?labelled=1"),
        *(f"approvals/{waiting.id}", f"approvals/{decided.id}", f"traces/{trace}", f"reviews/{trace}"),
        *(f"conversation?id={waiting.conversation}", f"conversations?q={MARKUP}", f"reviews?intent={MARKUP}"),
    ]
    for path in (*with_markup, "unknown-writes", "prompts", "team", ""):
        assert console.goto(f"{site.url}/console/{path}".rstrip("/")).status == 200
        assert bool(check(console)) == (path in with_markup), path


def test_a_return_is_received_and_a_reply_reviewed_in_the_console(site, visit):
    chat = site.chat()
    chat.say("return the rain jacket", "yes")
    site.agent.rate(chat.say("nix order 7301")["trace_id"], helpful=False)
    console = visit(f"{site.url}/console/returns", site.session())
    console.get_by_text("The goods are here").click()
    click(console, "Mark received and refund")
    expect(console.locator("#queue")).to_contain_text("No goods are awaited")
    assert refunds(site.agent, "7305") == [9000]

    console.get_by_role("link", name="Reviews").click()
    console.get_by_role("link", name="nix order 7301").click()
    console.get_by_label("What were they asking for?").select_option("cancel_order")
    console.get_by_label("The agent misunderstood").check()
    click(console, "Save")
    expect(console.locator("#queue")).to_contain_text("Nothing is waiting")
    assert [(it["text"], it["intent"]) for it in site.agent.reviews.export()] == [("nix order {order}", "cancel_order")]
