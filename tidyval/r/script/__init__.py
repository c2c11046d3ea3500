"""The record of an object as a script in R."""
