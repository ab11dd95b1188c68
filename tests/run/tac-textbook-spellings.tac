// prints: data = 5
// prints: x = 1
data <- 5
a[2] <- data
t1 <- a[2]
IF t1<-1 THEN GOTO wrong ELSE next
next: if data goto right
wrong: x <- -1
       halt
right: x <- data mod 2
