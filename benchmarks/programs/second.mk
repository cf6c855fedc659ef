# A generated header that every object needs, and a tree with no order at all.
objects := $(addsuffix .o,$(shell seq 32))
pages := $(addsuffix .html,$(shell seq 64))

generated: $(objects)
$(objects): header
	@./first work 12 $@; true
header:
	@./first work 350 generate-header

site: $(pages)
$(pages):
	@./first work 20 $@
