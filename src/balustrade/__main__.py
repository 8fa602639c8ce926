from balustrade.cli import main

main()
