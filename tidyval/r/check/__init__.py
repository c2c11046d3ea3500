"""Replaying an object in R, and comparing the two stage by stage."""
