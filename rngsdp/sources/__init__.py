"""Where the words come from: generators, files, pipes, programs and Python objects."""
