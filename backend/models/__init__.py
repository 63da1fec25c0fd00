"""A folder for each family of models, the roles that features ask for, and the registry between them."""
