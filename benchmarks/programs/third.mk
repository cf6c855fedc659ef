# Libraries that other makes build and one step then packs, and tests of which one is slow.
.SUFFIXES:
release: one two
	@./first work 400 pack
one two:
	@$(MAKE) -f third.mk library
library: $(addsuffix .o,$(shell seq 16))
%.o:
	@./first work 12 $@

check: $(addsuffix .test,$(shell seq 6)) end-to-end $(addsuffix .test,$(shell seq 7 20))
%.test:
	@./first work 8 $@
end-to-end:
	@./first work 550 $@
