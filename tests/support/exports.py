"""Small exports in each layout, as rows."""

import csv
import io

SHOPIFY = [
    row.split("|")
    for row in (
        "Name|Email|Financial Status|Fulfillment Status|Currency|Shipping|Total|Created at|Lineitem quantity"
        "|Lineitem name|Lineitem price|Lineitem sku|Shipping Name|Shipping Address1|Shipping City|Shipping Zip"
        "|Shipping Province|Shipping Country|Cancelled at|Refunded Amount",
        "#1101|Ines@example.com|paid|unfulfilled|USD|4.00|58.00|2027-03-08 09:00:00 -0700|1|Garden Hose, 20'|30.00|H20"
        "|Inés Park|5 Fern Road|Newark|'07102|NJ|US||0.00",
        "#1101|Ines@example.com||||||2027-03-08 09:00:00 -0700|3|Plant Pot|8.00|||||||||",
        "#1102|ines@example.com|partially_refunded|fulfilled|USD|0.00|1180.00|2027-01-15 09:00:00 -0700|2|Rain Jacket"
        "|600.00|RJ|Inés Park|5 Fern Road|Newark|'07102|NJ|US||20.00",
        "#1103||pending|unfulfilled|EUR|0.00|9.50|2027-03-09 09:00:00 +0100|1|Tasse|9.50||Jörg Müller|Hauptstraße 1"
        "|Dresden|'01067||DE||0.00",
    )
]
TAOBAO = [
    row.split("|")
    for row in (
        "订单编号|买家会员名|买家应付邮费|买家实际支付金额|订单状态|收货人姓名|收货地址 "
        "|联系手机|订单创建时间|宝贝标题 |物流单号 |物流公司|宝贝总数量|修改后的收货地址|退款金额|确认收货时间",
        '="3127030800000000021"|ning|0.00|199.00|买家已付款，等待卖家发货|周宁|江苏省 南京市 玄武区 中山路9号(210000)'
        "|'13700000000|2027-03-08 20:00:00|电动牙刷|||1||0.00|",
        '="3127030100000000022"|ning|8.00|66.00|交易成功|周宁|江苏省 南京市 玄武区 中山路9号(210000)|\'13700000000'
        "|2027-03-01 20:00:00|玻璃杯|No:YT0002|圆通速递|2"
        "|上海 上海市 浦东新区 世纪大道1号(000000)|0.00|2027-03-04 10:00:00",
    )
]


def changed(rows, number, **cells):
    """`number` is as a spreadsheet counts. An underscore in a title stands for a space."""
    rows = [list(row) for row in rows]
    for title, value in cells.items():
        rows[number - 1][[it.strip() for it in rows[0]].index(title.replace("_", " "))] = value
    return rows


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def money(order):
    return [(payment["kind"], payment["amount"]) for payment in order["payments"]]
