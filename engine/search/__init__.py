"""Top-k search. Every algorithm adds a document's terms in the same order, so all give the same bits."""
