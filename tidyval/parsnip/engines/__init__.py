"""The native engines. Importing a module registers its engines."""
