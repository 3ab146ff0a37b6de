"""Figures for owners and operators: search analytics, events and totals."""
