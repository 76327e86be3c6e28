"""The theme, and the widgets that every page is made of. None of them reads markup."""
