// A message as elements. Whatever came from the server goes in as a text node.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function button(className, label, onClick) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

// The page puts these into the customer's language, now and whenever that changes.
export function worded(made, key) {
  made.dataset.word = key;
  return made;
}

export function bubble(message, { press, rate }) {
  const offer = (offered, label) => {
    const made = button(`offer ${offered.kind === "confirm" ? "primary" : ""}`, label, (click) => press(offered, click));
    made.disabled = true;
    return made;
  };
  const onCard = (card) =>
    message.buttons
      .filter((offered) => offered.order === card.order)
      .map((offered) => {
        const made = worded(offer(offered), "choose");
        made.setAttribute("aria-description", offered.label);
        return made;
      });
  const loose = message.buttons.filter((offered) => !offered.order).map((offered) => offer(offered, offered.label));
  return element(
    "article",
    `message ${message.role}`,
    worded(element("span", message.role === "staff" ? "soft small" : "unseen"), message.role),
    element("p", "bubble text", message.caption ?? message.text),
    message.cards.map((card) => orderCard(card, onCard(card))),
    loose.length > 0 && element("div", "row", loose),
    message.role === "agent" && message.trace_id && rating(message, rate),
  );
}

function orderCard(card, buttons) {
  const title = element("h2", "", worded(element("span"), "order"), ` ${card.order}`);
  const items = [...card.items, card.more_items && `+${card.more_items}`].filter(Boolean);
  return element(
    "section",
    "card",
    element("div", "row apart", title, element("span", `tag ${card.stage}`, card.stage_text)),
    element("ul", "", items.map((item) => element("li", "", item))),
    element("div", "row apart", element("span", "soft small", `${card.placed} · ${card.paid}`), buttons),
    card.parcels.map(timeline),
  );
}

function timeline(parcel) {
  const joined = (...parts) => parts.filter(Boolean).join(" · ");
  const scan = ({ text, when, place }) =>
    element("li", "", element("p", "", text), element("p", "soft small", joined(when, place)));
  return element(
    "div",
    "parcel",
    element("p", "soft small", joined(parcel.contents.join(", "), parcel.carrier, parcel.tracking_number)),
    element("ol", "timeline", parcel.scans.map(scan)),
  );
}

function rating(message, rate) {
  const show = (chosen) => choices.forEach((choice, n) => choice.setAttribute("aria-pressed", chosen === !n));
  const choices = [true, false].map((helpful) =>
    worded(button("quiet", "", async () => (await rate(message, helpful)) && show(helpful)), helpful ? "helpful" : "unhelpful"),
  );
  show(message.helpful);
  return element("div", "row rating", choices);
}
