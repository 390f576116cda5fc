"""Order exports, as CSV or a workbook, into the embedded shop."""
