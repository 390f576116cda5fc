"""Shops, behind one small Protocol."""
