"""What `kyro run` does with git. Nothing else in Kyro stages or commits, and nothing pushes."""
