"""`spacy crfae check`"""
