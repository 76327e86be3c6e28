"""What tests and benchmarks share: packs made on the spot, a pet to run, and a desktop to run it on."""
