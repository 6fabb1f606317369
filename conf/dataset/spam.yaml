# Three features of 6,046 real e-mails, or of your own
name: spam
