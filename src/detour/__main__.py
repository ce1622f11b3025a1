from detour.cli.main import main

main()
