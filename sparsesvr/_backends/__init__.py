"""e1071 and kernlab as inner solvers. Nothing else imports rpy2."""
