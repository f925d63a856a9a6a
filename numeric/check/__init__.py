"""Is a dual that was derived by hand right?"""
