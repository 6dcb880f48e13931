from sigverify_gui.cli import main

main()
