"""The line-up: can someone who holds the vectors tell who a text is about?"""
