from pipipong.pet.cli import main

main()
