"""PipiPong: a desktop companion for people who hand work to machines."""

__version__ = "0.9.5"
