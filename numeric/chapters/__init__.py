"""Instances and witnesses for those results of the chapters that plain random draws cannot test."""
