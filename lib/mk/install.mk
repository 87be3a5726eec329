# make install     into PREFIX, under DESTDIR
# make uninstall   remove what that installed
# make deb         build/proofgate_VERSION_ARCH.deb

PREFIX	?= /usr/local
DEBDIR	?= build

# An engine that would not build is left out; broker builds what it lacks.
PARTS	= $(patsubst build/%,%,$(filter build/%,$(PROGRAMS))) \
	  $$(cd build && ls libexec/engine* libexec/portable* \
	  libexec/describe* 2>/dev/null)

.PHONY: install uninstall deb

install: all
	@lib/mk/install "$(DESTDIR)$(PREFIX)" $(PARTS)

uninstall:
	@lib/mk/uninstall "$(DESTDIR)$(PREFIX)"

deb: all
	@lib/mk/packages binutils dpkg-dev
	@lib/mk/deb "$(DEBDIR)" $(VERSION) $(PARTS)
