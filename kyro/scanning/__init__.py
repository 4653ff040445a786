"""Finding debug leftovers and likely secrets in new text. A hook runs this after every edit, so it imports little."""
