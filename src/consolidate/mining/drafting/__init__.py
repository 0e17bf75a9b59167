"""Having the person's own model read packets of turns and word the rules in them."""
