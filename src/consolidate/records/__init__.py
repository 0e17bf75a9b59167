"""The product's words as data: one module per stage, no behaviour beyond what follows from the fields."""
