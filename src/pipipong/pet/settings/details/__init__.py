"""One pet's page (PPAS §20): a header, and a file for each tab."""
