from ipdf_core.cli import main

main()
