"""Every way in: the page, HTTP and the command line. No rule of the product lives here."""
