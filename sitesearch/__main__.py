from sitesearch.cli.app import main

main()
