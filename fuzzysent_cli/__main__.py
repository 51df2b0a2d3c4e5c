from fuzzysent_cli.cli.main import main

main()
