"""Reliability and agreement statistics, checked against R."""
