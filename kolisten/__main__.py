from kolisten.cli import main

main()
