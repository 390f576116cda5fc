"""Which of a customer's payment methods a few words mean."""

import re
from collections.abc import Sequence

from aftercart.domain.snapshot import PaymentMethod
from aftercart.domain.words import describes

NAMES = {
    "gift card": ("giftcard", "gift balance", "store credit", "voucher", "礼品卡", "购物卡", "礼券", "余额"),
    "card": ("credit card", "debit card", "bank card", "信用卡", "银行卡", "储蓄卡"),
    "paypal": ("pay pal", "贝宝"),
    "visa": ("维萨",),
    "mastercard": ("master card", "万事达"),
    "amex": ("american express", "运通"),
    "unionpay": ("银联",),
    "alipay": ("支付宝", "zfb"),
    "wechat": ("wechat pay", "微信"),
    "huabei": ("花呗",),
    "apple pay": (),
    "google pay": (),
    "klarna": (),
    "cash on delivery": ("cash", "货到付款"),
}
"""Ways to pay that a customer may name whether or not they have one."""


def methods_called(phrase: str, methods: Sequence[PaymentMethod]) -> list[PaymentMethod]:
    if exact := [method for method in methods if phrase == method.id or phrase.lower() == method.label.lower()]:
        return exact
    name = next((name for name, others in NAMES.items() if phrase.lower() in (name, *others)), None)
    if name == "gift card":
        return [method for method in methods if method.is_gift_card]
    if name == "card":
        return [method for method in methods if "card" in method.kind and not method.is_gift_card]
    if re.fullmatch(".行", phrase):  # 招行 is 招商银行
        return [method for method in methods if re.search(f"{re.escape(phrase[0])}.?银行", method.label)]
    spellings = (name, *NAMES[name]) if name else (phrase,)
    return [m for m in methods if any(describes(spelling, f"{m.label} {m.kind}") for spelling in spellings)]
