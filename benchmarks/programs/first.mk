# One long target among short ones, and a link that needs them all.
objects := $(shell seq 32)

long: $(objects) big
link: $(objects)
	@./first work 350 link
big:
	@./first work 450 big.c
$(objects):
	@./first work 10 $@.c
