// In each language: a class `Shop` whose method `total` calls `tax`, and a function in another file that calls `total`.
export const SAMPLES = {
  TypeScript: {
    "src/shop.ts": `export function tax(sum: number): number {
  return sum / 5;
}

export class Shop {
  // What is owed.
  total(sum: number): number {
    return sum + tax(sum);
  }
}
`,
    "src/till.ts": `import { Shop } from "./shop.js";

export function pay(shop: Shop): number {
  return shop.total(1); // Not "shop.total(2)".
}
`,
  },
  JavaScript: {
    "lib/shop.js": `function tax(sum) {
  return sum / 5;
}

class Shop {
  // What is owed.
  total(sum) {
    return sum + tax(sum);
  }
}

module.exports = Shop;
`,
    "lib/till.js": `var Shop = require("./shop");

function pay() {
  const shop = new Shop();
  return shop.total(1);
}
`,
  },
  Python: {
    "store/shop.py": `def tax(amount):
    return amount / 5


class Shop:
    # What is owed.
    def total(self, amount):
        """Not tax(2)."""
        return amount + tax(amount)
`,
    "store/till.py": `from .shop import Shop


def pay(shop: Shop):
    return shop.total(1)
`,
  },
  Go: {
    "shop/shop.go": `package shop

func tax(sum int) int {
	return sum / 5
}

type Shop struct{}

// What is owed.
func (s *Shop) total(sum int) int {
	return sum + tax(sum)
}
`,
    "shop/till.go": `package shop

func pay(shop *Shop) int {
	return shop.total(1)
}
`,
  },
  Rust: {
    "src/shop.rs": `fn tax(sum: u32) -> u32 {
    sum / 5
}

pub struct Shop;

impl Shop {
    /// What is owed.
    pub fn total(&self, sum: u32) -> u32 {
        sum + tax(sum)
    }
}
`,
    "src/lib.rs": `mod shop;
use crate::shop::Shop;

pub fn pay(shop: &Shop) -> u32 {
    shop.total(1)
}
`,
  },
  Java: {
    "src/main/java/store/Shop.java": `package store;

public class Shop {
  static int tax(int sum) {
    return sum / 5;
  }

  /** What is owed. */
  public int total(int sum) {
    return sum + tax(sum);
  }
}
`,
    "till/src/main/java/store/Till.java": `package store;

class Till {
  int pay(Shop shop) {
    return shop.total(1);
  }
}
`,
  },
  C: {
    "shop.c": `static int tax(int sum) {
  return sum / 5;
}

/* What is owed. */
int total(int sum) {
  return sum + tax(sum);
}
`,
    "till.c": `int total(int sum);

int pay(void) {
  return total(1);
}
`,
  },
  "C++": {
    "include/shop.h": `inline int tax(int sum) {
  return sum / 5;
}

class STORE_EXPORT Shop {
 public:
  // What is owed.
  int total(int sum) const {
    return sum + tax(sum);
  }
};
`,
    "src/till.cc": `#include "shop.h"

int pay() {
  Shop shop(1);
  return shop.total(1);
}
`,
  },
  "C#": {
    "Store/Shop.cs": `namespace Store;

public class Shop
{
    static int tax(int sum)
    {
        return sum / 5;
    }

    /// What is owed.
    public int total(int sum)
    {
        return sum + tax(sum);
    }
}
`,
    "Front/Till.cs": `using Store;

class Till
{
    int pay()
    {
        var shop = new Shop();
        return shop.total(1);
    }
}
`,
  },
  Ruby: {
    "lib/shop.rb": `class Shop
  def tax(sum)
    sum / 5
  end

  # What is owed.
  def total(sum)
    sum + tax(sum)
  end
end
`,
    "lib/till.rb": `require_relative "shop"

def pay
  shop = Shop.new
  shop.total 1
end
`,
  },
  PHP: {
    "src/Shop.php": `<?php
namespace Store;

class Shop
{
    private function tax(int $sum): int
    {
        return $sum / 5;
    }

    /** What is owed. */
    public function total(int $sum): int
    {
        return $sum + $this->tax($sum);
    }
}
`,
    "front/till.php": `<?php
use Store\\Shop;

function pay(Shop $shop): int
{
    return $shop->total(1);
}
`,
  },
};
