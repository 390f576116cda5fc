"""The embedded shop behind an unreliable connection."""

from aftercart.connectors.shop import ShopUnavailable


class FaultyShop:
    """With `deduplicates` off it pays every call, as some real shops do, and `payouts` counts them."""

    def __init__(self, shop, deduplicates=True):
        self.shop, self.deduplicates = shop, deduplicates
        self.payouts = 0
        self.before_write, self.after_write = [], []
        self.down = set()

    def __getattr__(self, name):
        if name in self.down:
            raise ShopUnavailable(name)
        return getattr(self.shop, name)

    def apply(self, key, *change):
        if self.before_write:
            self.before_write.pop(0)()
        self.payouts += not (self.deduplicates and self.shop.receipt(key))
        self.shop.apply(key, *change)
        if self.after_write:
            self.after_write.pop(0)()


def hang_up():
    raise ConnectionResetError
