# In a repository, this file is .gavel-ignore.yaml at the root.
- rule: S311
  path: shop/coupons.py
  reason: The suffix only makes a code easy to read; it is no secret
