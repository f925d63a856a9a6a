"""Problems as papers write them. The reader only proposes a tree: what is proved is the problem as it is shown."""
