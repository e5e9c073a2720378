"""The layouts. Every module in this folder is loaded, and `@layout` adds a function to the benchmark."""
