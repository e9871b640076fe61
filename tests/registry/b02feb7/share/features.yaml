features:
  - {key: shop.gift_cards, module: shop, name: Gift cards, enabled: false}
  - {key: shop.basket, module: shop, name: Basket}
