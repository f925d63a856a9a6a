"""What the KKT conditions say of the variables: closed forms, the cases of a boxed multiplier, and intercepts."""
