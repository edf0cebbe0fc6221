from hatefilter.cli.main import main

main()
