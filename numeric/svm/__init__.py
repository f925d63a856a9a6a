"""The soft-margin support vector machine on a table: fits, leave-one-out counts and exact certificates."""
