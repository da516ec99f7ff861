from alf_tui.cli import main

main()
