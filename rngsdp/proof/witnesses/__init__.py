"""The kinds of bet. Each is fair on a random stream, whatever it has learned."""
