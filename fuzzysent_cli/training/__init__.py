"""Recipes, networks, the loop, vectors and export: the only home of torch, gensim and transformers."""
