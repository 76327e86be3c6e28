"""The pets that the user has, and the preferences that go with them."""
