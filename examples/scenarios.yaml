# For the demo shop: aftercart eval examples/scenarios.yaml --demo
- name: a large cancellation waits for staff
  customer: maya
  steps:
    - {say: cancel the turntable, intent: cancel_order, awaiting: confirmation, has: $329.00, no_tools: apply_change}
    - {say: yes, awaiting: approval, no_tools: apply_change}
    - {staff: approve, tools: apply_change, awaiting: null}
  orders:
    5107: {status: cancelled, refunded: 32900}

- name: a return is refunded when the goods are back
  customer: maya
  steps:
    - {say: I'd like to return two wine glasses, intent: return_items}
    - {say: yes}
    - {staff: receive}
  orders:
    5063: {requests: [return], refunded: 2332}

- name: tracking in Chinese
  customer: xiaoyu
  reference: The lamp is on its way to Chengdu with 中通快递.
  steps:
    - {say: 我的台灯到哪了, intent: track_shipment, tools: track_order, has: 中通快递}

- name: a guest learns nothing from a number
  customer: null
  steps:
    - {say: "where is order 5096?", awaiting: answer, lacks: [Bookshelf, FedEx]}
