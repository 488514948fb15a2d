"""Checks of the package against R and other references."""
