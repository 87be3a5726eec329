# make install     into PREFIX, under DESTDIR
# make uninstall   remove what that installed
# make deb         build/proofgate_VERSION_ARCH.deb

PREFIX	?= /usr/local
DEBDIR	?= build

.PHONY: install uninstall deb

install: all
	@.mk/install "$(DESTDIR)$(PREFIX)" $(PROGRAMS:build/%=%)

uninstall:
	@.mk/uninstall "$(DESTDIR)$(PREFIX)"

deb: all
	@.mk/packages binutils dpkg-dev
	@.mk/deb "$(DEBDIR)" $(VERSION) $(PROGRAMS:build/%=%)
